"""Tell others about visits: webhooks, an MQTT broker, and the gallery's own log."""

from livefaces.live.hooks.alerts import Hook
from livefaces.live.hooks.hooks import Hooks

__all__ = ["Hook", "Hooks"]
