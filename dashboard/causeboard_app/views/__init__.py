"""The answer, and the tabs below it. A view shows what the engine computed."""
