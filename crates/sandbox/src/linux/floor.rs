//! What the kernel refuses by itself, whatever the filter and the broker get wrong.

use std::os::fd::{BorrowedFd, OwnedFd};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreatedAttr, Scope,
};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

type Failure = Box<dyn std::error::Error>;

/// What root keeps: enough to work on files that another user owns, as in a container. Without the
/// right to change user, the command and the broker that acts for it stay the same user.
const KEPT_CAPABILITIES: CapabilitySet = CapabilitySet::CHOWN
    .union(CapabilitySet::DAC_OVERRIDE)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::FSETID)
    .union(CapabilitySet::NET_BIND_SERVICE);

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Puts this thread, and all that it starts, in a Landlock domain.
///
/// A process in a domain cannot look into one outside it. So the broker cannot be made to read the
/// memory, the environment or the descriptors of the agent. It keeps the right to write, since a
/// person can open any folder while the command runs.
pub(super) fn enclose_broker() -> Result<(), Failure> {
    required()
        .handle_access(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::Refer)?
        .create()?
        .add_rule(PathBeneath::new(PathFd::new("/")?, AccessFs::Refer))?
        .restrict_self()?;
    let mut sets = capabilities(None)?;
    sets.effective &= KEPT_CAPABILITIES;
    sets.permitted &= KEPT_CAPABILITIES;
    sets.inheritable = CapabilitySet::empty();
    Ok(set_capabilities(None, sets)?)
}

/// The command's ruleset: it can write nothing and connect nowhere. The filter does not rely on the
/// rights that only later kernels have.
pub(super) fn for_command() -> Result<OwnedFd, Failure> {
    let mut ruleset = required()
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::Truncate | AccessFs::ResolveUnix)?
        .handle_access(AccessNet::from_all(ABI::V4))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?;
    // An `ioctl` on a pseudo-terminal opens its other end.
    if let Ok(terminals) = PathFd::new("/dev/pts") {
        ruleset = ruleset.add_rule(PathBeneath::new(terminals, AccessFs::WriteFile))?;
    }
    Ok(Option::<OwnedFd>::from(ruleset).ok_or("Landlock is off")?)
}

/// Lets this thread make a socket's file below `folder`, and nowhere else.
pub(super) fn keep_sockets_below(folder: BorrowedFd<'_>) -> Result<(), Failure> {
    required()
        .handle_access(AccessFs::MakeSock)?
        .create()?
        .add_rule(PathBeneath::new(folder, AccessFs::MakeSock))?
        .restrict_self()?;
    Ok(())
}
