//! Unity projects.
