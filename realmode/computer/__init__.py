"""A PC wired together: its launch, loading, its host, endings and keys."""
