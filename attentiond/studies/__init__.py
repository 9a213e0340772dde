"""What `analyze` makes of the events of a recording: tables, a report and a video."""
