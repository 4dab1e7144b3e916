"""The terminal screens: the dashboard of a watch, and the guide of a recorded enrolment."""

from livefaces.dashboard.dashboard import Dashboard

__all__ = ["Dashboard"]
