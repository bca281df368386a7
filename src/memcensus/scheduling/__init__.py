"""The DAGs, what their tasks do, and the plugin's reports view."""
