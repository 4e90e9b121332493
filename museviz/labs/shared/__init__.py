"""What the labs share: a base class, controls, background work, the cache, uploads and the player."""
