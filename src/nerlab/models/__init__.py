"""The one model interface, the registry of kinds, and a folder for each family."""
