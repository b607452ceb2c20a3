"""The four steps of asking: data, question, knowledge and settings."""
