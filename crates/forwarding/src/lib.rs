//! Carries a permission ask from one process to an approver in another.
