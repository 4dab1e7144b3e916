from tests.servers import wait_until


def until(feeds, kind, source=None):
    """The arrivals up to the poll that brings one of this kind."""
    arrivals = []

    def came():
        arrivals.extend(feeds.poll(0.1))
        return any(arrival.kind == kind and source in (None, arrival.source) for arrival in arrivals)

    wait_until(came)
    return arrivals


def changes(arrivals):
    return [arrival.kind for arrival in arrivals if arrival.kind != "frame"]
