//! Builds firmware and runs it in QEMU.
