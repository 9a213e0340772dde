"""The dashboard: a web page that shows a `Feed`. docs/dashboard.md explains it."""
