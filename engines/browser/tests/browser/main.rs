//! A real Chromium against sites that each test serves on loopback.

mod faults;
mod network;
mod pages;
mod readable;
mod site;
