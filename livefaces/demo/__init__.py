"""The demo: a short film made from the packed ORL photos, and the people to enrol for it."""
