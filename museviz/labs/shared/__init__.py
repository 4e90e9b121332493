"""What the labs share: the frame, controls, background work, the cache, uploads and the transport."""
