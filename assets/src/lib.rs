//! Reads banks and decodes sounds. Internal to Cuecast.
