"""One file a command. Each imports its work when it is called, so that help stays instant."""
