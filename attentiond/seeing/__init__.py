"""Models of seeing: from pixels to motion, proto-objects and faces."""
