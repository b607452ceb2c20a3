"""The interactive graph, with the α slider inside it so that dragging needs no server."""
