//! A ROS 2 node that listens to managers and publishes the monitor's verdicts.

use std::fmt::Display;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use heck::ToSnakeCase;
use ros2_client::dds::rustdds::Topic;
use ros2_client::qos::{History, WhenFull};
use ros2_client::{Context, ContextOptions, MessageTypeName, Name, Node, NodeName, NodeOptions};
use ros2_client::{Publisher, QosProfile, Subscription};
use serde_json::Value;

use super::definition::{Layout, installed};
use super::diagnostics::DiagnosticArray;
use super::managers::{Manager, Managers};
use super::{Listener, Occasion};
use crate::live::Monitor;

/// The longest that a status waits to be read.
const POLL: Duration = Duration::from_millis(2);
/// The time between two rounds of asking quiet managers for their status, and of repeating the diagnostics.
const ROUND: Duration = Duration::from_millis(500);
/// Reliable and volatile, as the managers' topics are.
const QOS: QosProfile =
    QosProfile::publisher_default().reliability_reliable(WhenFull::DEFAULT).history(History::KeepLast { depth: 100 });

/// One node's topics for one skillset.
struct Link {
    manager: usize,
    topic: String,
    layout: Layout,
    statuses: Subscription<Value>,
    /// A `std_msgs/Empty` is one byte.
    requests: Publisher<u8>,
}

/// Feeds a monitor the statuses of running managers, and publishes its readings on `/diagnostics`, until `stop` is set.
///
/// Each of `nodes` is `NODE` or `SKILLSET=NODE`. A manager that is asked for its status and stays silent for `stale`
/// is stale. The domain is that of `ROS_DOMAIN_ID`.
pub fn listen(
    monitor: &mut Monitor,
    nodes: &[String],
    stale: Duration,
    stop: &AtomicBool,
    listener: Listener,
) -> io::Result<()> {
    let mut managers = Managers::new(monitor, nodes, listener)?;
    // Faults in the arguments and the definitions are found before the network is touched.
    let mut planned = Vec::new();
    for (position, manager) in managers.all.iter().enumerate() {
        for node in &manager.nodes {
            let prefix = format!("/{node}/{}_skillset", manager.kind).replace("//", "/");
            Name::parse(&prefix).map_err(|_| io::Error::other(format!("`{node}` is not the name of a ROS 2 node")))?;
            planned.push((position, prefix, layout(manager, managers.monitor).map_err(io::Error::other)?));
        }
    }
    let mut node = join()?;
    let mut links = Vec::new();
    for (manager, prefix, layout) in planned {
        let (name, package) = (format!("{prefix}/status"), package(&managers.all[manager]));
        let status = topic(&node, &name, &package, "SkillsetStatus")?;
        let request = topic(&node, &format!("{name}_request"), "std_msgs", "Empty")?;
        let statuses = node.create_subscription(&status, None).map_err(failed)?;
        links.push(Link {
            manager,
            topic: name,
            layout,
            statuses,
            requests: node.create_publisher(&request, None).map_err(failed)?,
        });
    }
    let diagnostics = topic(&node, "/diagnostics", "diagnostic_msgs", "DiagnosticArray")?;
    let diagnostics = node.create_publisher(&diagnostics, None).map_err(failed)?;

    // Silence is timed on a clock that cannot be set back.
    let (epoch, started) = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now());
    let now = || epoch + started.elapsed();
    // A full queue loses one message, and the next round makes up for it.
    let publish = |managers: &Managers| drop(diagnostics.publish(DiagnosticArray::of(managers, now())));
    let (round, mut next_round) = (ROUND.min(stale / 4), now());
    managers.announce(&Occasion { time: now().as_secs_f64(), ..Occasion::default() }, Vec::new())?;
    while !stop.load(Relaxed) {
        let mut idle = true;
        for Link { manager, topic, layout, statuses, .. } in &links {
            let Some(status) = statuses.take_seed(layout.decoder()).transpose() else { continue };
            let status =
                status.map(|(status, _)| status).map_err(|cause| format!("it does not fit its definition ({cause})"));
            let status = status.map_err(|fault| fault + "; is the manager's workspace sourced?");
            managers.receive(*manager, topic, status, now())?;
            publish(&managers);
            idle = false;
        }
        if now() >= next_round {
            next_round = now() + round;
            for (position, own) in links.chunk_by(|one, other| one.manager == other.manager).enumerate() {
                let heard = managers.all[position].heard.as_ref().ok().copied();
                if heard.is_none_or(|heard| heard + round < now()) {
                    own.iter().for_each(|link| drop(link.requests.publish(0)));
                }
                if heard.is_some() && own.iter().all(|link| node.publisher_count(&link.topic) == 0) {
                    managers.lose(position, "has gone", now())?;
                }
            }
            managers.expire(stale, now())?;
            publish(&managers);
        }
        if idle {
            std::thread::sleep(POLL);
        }
    }
    Ok(())
}

fn join() -> io::Result<Node> {
    let domain = std::env::var("ROS_DOMAIN_ID").ok().filter(|domain| !domain.is_empty());
    let domain = domain.map_or(Some(0), |domain| domain.parse().ok().filter(|&domain| domain <= 232));
    let domain = domain.ok_or_else(|| io::Error::other("ROS_DOMAIN_ID is not a number from 0 to 232"))?;
    let context = Context::with_options(ContextOptions::new().domain_id(domain)).map_err(failed)?;
    let options = NodeOptions::new().enable_rosout(false).start_parameter_services(false);
    context.new_node(NodeName::new("/", "skillcheck").map_err(failed)?, options).map_err(failed)
}

fn topic(node: &Node, name: &str, package: &str, message: &str) -> io::Result<Topic> {
    node.create_topic(&Name::parse(name).map_err(failed)?, MessageTypeName::new(package, message), &QOS).map_err(failed)
}

fn failed(cause: impl Display) -> io::Error {
    io::Error::other(format!("cannot join ROS 2: {cause}"))
}

fn package(manager: &Manager) -> String {
    format!("{}_skillset_interfaces", manager.kind)
}

/// The layout of a manager's status. Where its package is not installed, that of a skillset whose skills have no input.
fn layout(manager: &Manager, monitor: &Monitor) -> Result<Layout, String> {
    let name = format!("{}/SkillsetStatus", package(manager));
    if installed(&name).is_some() {
        return Layout::of(&name, &installed);
    }
    let (prefix, mut schema) =
        (format!("{}.", manager.name), "builtin_interfaces/Time stamp\nb/Resource[] resources\n".to_owned());
    let skills = monitor.checker().model().skillsets().into_iter().flat_map(|all| &all.system.skills);
    for skill in skills.filter(|skill| skill.label.name.starts_with(&prefix)) {
        if skill.has_input {
            return Layout::of(&name, &installed);
        }
        schema += &format!("b/Skill skill_{}\n", skill.label.short().to_snake_case());
    }
    schema += "MSG: b/Resource\nstring name\nstring state\nMSG: b/Skill\nstring name\nstring id\nuint8 state";
    Layout::of_schema(&name, &schema)
}
