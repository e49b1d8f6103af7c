//! File-system adapters for askgate's ports.
