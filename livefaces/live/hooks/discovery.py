"""MQTT topics, and the messages by which Home Assistant finds them (home-assistant.io/integrations/mqtt)."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from zlib import crc32

from livefaces.live.visits import KINDS

LONGEST_SLUG = 64


def slugs(names: Sequence[str]) -> dict[str, str]:
    """For each name, a topic level that no other has, in the few characters that a discovery topic allows."""
    plain = {name: "_".join(re.findall("[a-z0-9]+", name.lower()))[:LONGEST_SLUG] for name in names}
    uses = Counter(plain.values())
    return {
        name: slug if slug and name.isascii() and uses[slug] == 1 else f"{slug}_{crc32(ascii(name).encode()):08x}"
        for name, slug in plain.items()
    }


def discovery(base: str, slug: str, name: str) -> dict[str, dict[str, object]]:
    """By topic, the configuration of each entity of one source's device."""
    device, topic, running = f"{base.replace('/', '-')}-{slug}", f"{base}/{slug}", {"topic": f"{base}/status"}
    common = {
        "device": {"identifiers": [device], "name": name, "manufacturer": "livefaces"},
        "origin": {"name": "livefaces", "sw_version": version("livefaces")},
        "availability": [running],
    }
    entities: dict[tuple[str, str], dict[str, object]] = {
        ("event", "visit"): {"state_topic": f"{topic}/event", "event_types": KINDS, "qos": 1},
        ("sensor", "visitors"): {
            "state_topic": f"{topic}/visitors",
            "value_template": "{{ value_json.total }}",
            "json_attributes_topic": f"{topic}/visitors",
            "state_class": "measurement",
            "availability": [running, {"topic": f"{topic}/status"}],
            "availability_mode": "all",
        },
        ("binary_sensor", "picture"): {
            "state_topic": f"{topic}/status",
            "payload_on": "online",
            "payload_off": "offline",
            "device_class": "connectivity",
            "entity_category": "diagnostic",
        },
    }
    return {
        f"homeassistant/{component}/{device}/{entity}/config": {
            "name": entity.capitalize(),
            "unique_id": f"{device}-{entity}",
            **common,
            **own,
        }
        for (component, entity), own in entities.items()
    }
