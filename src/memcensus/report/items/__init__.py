"""The files beside a report that say which items: items.html, and each whole list as CSV."""
