"""The steps of project.yml. Run one from the root, as in `python -m projects.paper.tables`."""
