"""Models of hearing: what is new in the sound, where it comes from, and whether it is sudden or speech."""
