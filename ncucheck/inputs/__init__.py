"""The one way from paths, folders and patterns to profiles."""
