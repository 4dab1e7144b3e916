"""Copies of videos and photos in which the faces are covered."""
