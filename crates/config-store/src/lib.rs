//! Reads askgate's policy files into layers and owns the resulting configuration.
