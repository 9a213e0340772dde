"""The attention system of a social robot."""
