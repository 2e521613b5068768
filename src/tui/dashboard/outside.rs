//! Reaches beyond the dashboard: other programs, the clipboard, the browser, a recording.

use std::{
    io,
    path::Path,
    process::{Command, ExitStatus},
};

use itertools::Itertools;

use super::{Dashboard, Effect, Outcome};
use crate::{
    fleet::recording,
    model::{Location, Ref, State},
    systems::Kind,
    text,
    tui::{editor::Handover, job::Job, screen::Screen},
};

impl Dashboard {
    pub(super) fn copy(&mut self) {
        let copied = match self.stack.last() {
            None => self.lists.current().targets().iter().map(|target| text::safe(&target.name)).join("\n"),
            Some(Screen::Details(details)) => details.pager().plain_text(),
            Some(Screen::Log(log)) => log.viewer.as_ref().map(|viewer| viewer.copy()).unwrap_or_default(),
        };
        self.say(format!("Sent {} to the terminal's clipboard.", text::plural(copied.lines().count(), "line")));
        self.effects.push(Effect::Copy(copied));
    }

    /// The address is copied as well, since over SSH no browser opens.
    pub(super) fn open_web(&mut self) {
        let listed = |target: &Ref| Kind::of(&target.ty).is_some();
        let Some(target) = self.selection().filter(listed).or(self.subject().cloned()) else { return };
        let Some(web_url) = Kind::of(&target.ty).and_then(|kind| kind.web_url) else {
            return self.complain(format!("{target} has no page in a web UI."));
        };
        self.look_up(target, "the web address", web_url, |dashboard, url| {
            dashboard.effects.push(Effect::Copy(url.clone()));
            dashboard.errand = Some(Job::blocking(&dashboard.services.wake, |_| -> Outcome {
                let done = if open::that_detached(&url).is_ok() { "Opened and copied" } else { "Copied" };
                Box::new(move |dashboard| dashboard.say(format!("{done} {url}")))
            }));
        });
    }

    /// What another program would be given. It can write, so it is off wherever the dashboard cannot.
    fn object_to_hand_over(&mut self) -> Option<Ref> {
        let target = self.selection()?;
        let barred = match self.services.fleet.cluster(&target.context) {
            _ if self.services.fleet.access().is_none() => {
                Some("there is no real cluster behind these rows".to_owned())
            }
            Ok(cluster) => cluster.read_only().map(str::to_owned),
            Err(unread) => Some(unread.to_string()),
        };
        barred.inspect(|why| self.complain(format!("Other programs are off: {why}"))).is_none().then_some(target)
    }

    /// The program finds the context in the same kubeconfig.
    fn step_out(&mut self, mut program: Command) {
        program.envs(
            self.services.fleet.access().and_then(|access| access.kubeconfig.as_ref()).map(|path| ("KUBECONFIG", path)),
        );
        self.effects.push(Effect::Run(program.into(), None));
    }

    pub(super) fn open_k9s(&mut self) {
        let Some(target) = self.object_to_hand_over() else { return };
        self.look_up(
            target,
            "the address",
            |target, world| world.locate(target),
            |dashboard, location| {
                let Location { context, group, plural, namespace, name, .. } = location;
                let resource = [plural, group].iter().filter(|part| !part.is_empty()).join(".");
                let mut k9s = Command::new("k9s");
                k9s.arg(format!("--context={context}")).arg(format!("--command={resource} /{name}"));
                k9s.args((!namespace.is_empty()).then(|| format!("--namespace={namespace}")));
                k9s.args(
                    dashboard
                        .services
                        .fleet
                        .access()
                        .and_then(|access| access.impersonate.as_ref())
                        .map(|user| format!("--as={user}")),
                );
                dashboard.step_out(k9s);
            },
        );
    }

    pub(super) fn run_own_command(&mut self, place: usize) {
        let Some((target, step)) = self.object_to_hand_over().zip(self.settings.commands.get(place)) else { return };
        match step.arguments(&target.context, &target.namespace, &target.ty.kind, &target.name).as_deref() {
            Ok([program, arguments @ ..]) => {
                let mut command = Command::new(program);
                command.args(arguments);
                self.step_out(command);
            }
            Ok([]) => {}
            Err(why) => self.complain(why),
        }
    }

    pub(super) fn hand_draft_over(&mut self) {
        match self.details().and_then(|details| details.editor()).map(|editor| editor.hand_over()) {
            Some(Ok(handover)) => self.effects.push(Effect::Run(handover.command().into(), Some(handover))),
            Some(Err(error)) => self.complain(format!("Could not hand the draft over: {error}")),
            None => {}
        }
    }

    /// After a program has had the terminal.
    pub fn come_back(&mut self, program: &str, ended: io::Result<ExitStatus>, handover: Option<Handover>) {
        match ended {
            Err(error) => return self.complain(format!("Could not run {program}: {error}")),
            Ok(status) if !status.success() => return self.complain(format!("{program} ended with {status}")),
            Ok(_) => {}
        }
        let mut taken = Ok(());
        if let Some((details, handover)) = self.details().zip(handover) {
            details.redraft(|editor| {
                taken = editor.take_back(handover);
                true
            });
        }
        taken.unwrap_or_else(|error| self.complain(format!("Could not read the draft back: {error}")));
    }

    pub(super) fn flip_recording(&mut self) {
        match self.recording.take() {
            Some((recording, file)) => {
                self.closing = Some(Job::once(&self.services.wake, async move {
                    match recording.stop().await {
                        Ok(()) => State::Ok.mark(format!("Recorded; `syncdeck --from {file}` opens it.")),
                        Err(error) => State::Failed.mark(format!("The recording {file} is cut short: {error}")),
                    }
                }));
            }
            None => {
                let file = format!("syncdeck-{}.rec", self.now().format("%Y%m%d-%H%M%S"));
                match recording::start(&self.services.fleet, Path::new(&file)) {
                    Ok(recording) => {
                        self.say(format!("Recording to {file}."));
                        self.recording = Some((recording, file));
                    }
                    Err(error) => self.complain(format!("Could not record: {error}")),
                }
            }
        }
    }

    /// Closes a recording, so that its last seconds are in the file.
    pub async fn close(self) -> io::Result<()> {
        match self.recording {
            Some((recording, _)) => recording.stop().await,
            None => Ok(()),
        }
    }
}
