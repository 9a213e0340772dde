"""Pictures of the room, from a software rasteriser that needs no assets and no OpenGL."""
