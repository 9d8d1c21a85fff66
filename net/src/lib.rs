//! Carries datagrams over renet and UDP. Internal to Cuecast.
