"""The steps of project.yml. Run one from the root, as in `python -m projects.reports.paper`."""
