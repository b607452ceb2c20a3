"""Questions asked of a finished result: how sure, how much, and does the model hold."""
