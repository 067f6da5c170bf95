"""Work that takes longer than a request: it is queued, polled and cancelled."""
