//! The desktop tools, in real apps on private displays.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod bench;
mod broker;
mod commands;
mod desk;
mod gnome;
mod kde;
mod naming;
mod outlines;
mod pictures;
mod pointer;
mod portal;
mod reports;
mod seeing;
mod toolkits;
mod typing;
mod wayland;
