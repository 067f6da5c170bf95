"""A kit for self-contained pages: no requests, no script but a page's own, and all text escaped."""
