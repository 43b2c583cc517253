"""`course recommend`: from a log to lists, a saved model and a report."""
