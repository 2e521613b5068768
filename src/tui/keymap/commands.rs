//! Every command, with its keys and its words. Hints, help, the palette and `docs/keys.md` are all made from this table.

use Scope::{Details, Dialog, Editor, Everywhere, List, Log};

/// Where a key applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Except in the editor, where most keys are text.
    Everywhere,
    List,
    Details,
    Log,
    Dialog,
    Editor,
}

pub struct About {
    pub scopes: &'static [Scope],
    /// The default keys, separated by spaces.
    pub keys: &'static str,
    /// A word or two for the footer.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! commands {
    ($($section:literal { $($name:ident $scopes:tt $keys:literal $hint:literal $help:literal;)* })*) => {
        /// What a key or a line in the palette asks for. Its name in both is the variant's, in kebab case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter, strum::EnumString, strum::IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Command { $($($name,)*)* }

        pub const SECTIONS: &[(&str, &[Command])] = &[$(($section, &[$(Command::$name),*])),*];

        impl Command {
            pub fn about(self) -> About {
                match self {
                    $($(Self::$name => About { scopes: &$scopes, keys: $keys, hint: $hint, help: $help },)*)*
                }
            }
        }
    };
}

commands! {
    "Looking" {
        Logs [List, Details] "l" "logs" "Open the log that shows the cause, at its end";
        Yaml [List, Details] "y" "yaml" "Show the YAML";
        Events [List, Details] "E" "events" "Show the events";
        Diff [List, Details] "v" "diff" "Show the diff; for several apps, with equal changes folded";
        Edit [Details] "e" "what if" "Try a change in an editor, without applying it";
        Copy [List, Details, Log] "c" "copy" "Copy the names, the page or the log";
    }
    "Changing" {
        Refresh [List, Details] "r" "refresh" "Refresh";
        HardRefresh [List, Details] "R" "hard refresh" "Refresh without caches";
        Sync [List, Details] "s" "sync" "Sync";
        Prune [List, Details] "p" "prune" "Prune";
        Actions [List, Details] "x" "actions" "List every action that fits";
        Journal [Everywhere] "" "journal" "List what this run wrote";
    }
    "Finding" {
        Search [List, Details, Log] "/" "search" "Filter a list, or search a page or a log";
        NextMatch [Details, Log] "n" "next" "Go to the next match";
        PreviousMatch [Details, Log] "N" "previous" "Go to the previous match";
        OnlyProblems [List] "! ctrl-z" "problems" "Show only what failed, needs attention or is unknown";
        Problems [List, Details, Log] "0" "all problems" "Show the problems of every kind, grouped by cause";
        Sort [List] "S" "sort" "Sort by a field; again to reverse";
        Group [List] "=" "group" "Group by a field, with counts by state";
        Column [List] "+" "column" "Show or hide a column";
        Filter [List] "F" "saved filters" "Apply a saved filter";
        SaveFilter [List] "" "save" "Save the filter under a name";
        Owner [Everywhere] "" "owner" "Find the app that manages an object";
        Mark [List, Details, Dialog] "space" "mark" "Mark or unmark, to act on several at once";
        MarkAll [List, Details, Dialog] "*" "mark all" "Mark everything shown, or drop the marks";
    }
    "Moving" {
        Up [Everywhere] "k up" "up" "Move up";
        Down [Everywhere] "j down" "down" "Move down";
        PageUp [Everywhere, Editor] "pageup ctrl-b" "page up" "Move up a page";
        PageDown [Everywhere, Editor] "pagedown ctrl-f" "page down" "Move down a page";
        Top [Everywhere] "g home" "top" "Go to the top";
        Bottom [Everywhere] "G end" "end" "Go to the end";
        Left [Details, Log] "left" "left" "Go to the previous tab; in a log, scroll left";
        Right [Details, Log] "right" "right" "Go to the next tab; in a log, scroll right";
        Open [Everywhere] "enter" "open" "Open what is selected, or take a finding's next step";
        Back [Everywhere, Editor] "esc" "back" "Go back; in a list, drop the filter, then the marks";
        NextTab [Everywhere] "tab" "next tab" "Go to the next tab; in a list, open the row at its second tab";
        PreviousTab [Everywhere] "shift-tab" "previous tab" "Go to the previous tab";
        Earlier [List, Details, Log] "[" "earlier" "Show the earlier attempt or version; in a list, the previous kind";
        Later [List, Details, Log] "]" "later" "Show the later attempt or version; in a list, the next kind";
    }
    "In a dialog" {
        Confirm [Dialog] "y" "confirm" "Do what the dialog shows";
        Override [Dialog] "!" "override" "Go on although a guard could not be evaluated";
        WithPrune [Dialog] "p" "prune" "Delete what is no longer in Git";
        DryRun [Dialog] "d" "dry run" "Only try it";
        Force [Dialog] "f" "force" "Delete and recreate what cannot be patched";
        ApplyOnly [Dialog] "a" "apply only" "Skip the hooks";
        TerminateFirst [Dialog] "t" "terminate first" "End the operation in progress first";
        Cascade [Dialog] "c" "cascade" "Delete the app's resources with it";
        Resources [Dialog] "e" "resources" "Choose the resources";
        Revision [Dialog] "r" "revision" "Deploy another revision, one for each source";
        Options [Dialog] "o" "options" "Choose the sync options";
        Reason [Dialog] "m" "reason" "Say why, for the audit trail";
        Version [Dialog] "V" "version" "Choose the version to upgrade to";
        Channel [Dialog] "C" "channel" "Choose the channel to upgrade from";
        AtOnce [Dialog] "b" "at once" "Choose how many syncs of a bulk run at once";
        Decline [Dialog] "n" "no" "Answer no; in a bulk action under way, skip what is not yet sent";
    }
    "In a log" {
        Follow [Log] "f" "follow" "Follow the end";
        Wrap [Log] "w" "wrap" "Wrap long lines";
        Timestamps [Log] "t" "times" "Show timestamps";
        Container [Log] "C" "container" "Go to the next container";
        PreviousRun [Log] "p" "previous run" "Show the run before the last restart";
        Save [Log] "s" "save" "Save to a file";
    }
    "In the editor" {
        SaveDraft [Editor] "ctrl-s" "save" "Save to a file";
        Undo [Editor] "ctrl-z" "undo" "Undo";
        Redo [Editor] "ctrl-y" "redo" "Redo";
        OwnEditor [Editor] "ctrl-o" "$EDITOR" "Go on in your own editor";
    }
    "The dashboard" {
        Palette [List, Details, Log] ":" "command" "Run a command by name, or go to a kind";
        Context [List, Details] "@" "context" "Switch context; name several to watch them together";
        K9s [List, Details] "K" "k9s" "Open what is selected in k9s";
        Web [List, Details] "W" "web UI" "Open the app in its web UI";
        Record [List, Details, Log] "ctrl-r" "record" "Start or stop recording to a file";
        Bell [Everywhere] "" "bell" "Ring when a marked row fails or finishes";
        Theme [List, Details, Log] "T" "theme" "Pick a theme";
        Mouse [Everywhere] "M" "mouse" "Give the mouse to the terminal, to select text, or take it back";
        Help [List, Details, Log] "?" "help" "List the keys";
        Quit [Everywhere] "q ctrl-c" "quit" "Leave; in a dialog, `q` only closes it";
    }
}

impl Command {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What follows its name in the palette. Asked for with none, it opens the palette to get it.
    pub fn argument(self) -> Option<&'static str> {
        match self {
            Self::Sort | Self::Group | Self::Column => Some("FIELD"),
            Self::Filter | Self::SaveFilter => Some("NAME"),
            Self::Owner => Some("KIND/NAME"),
            Self::Context => Some("NAME…"),
            _ => None,
        }
    }

    pub fn applies_in(self, scope: Scope) -> bool {
        self.about().scopes.iter().any(|&each| each == scope || (each == Everywhere && scope != Editor))
    }

    /// Whether one key for both would be ambiguous somewhere.
    pub fn meets(self, other: Self) -> bool {
        [List, Details, Log, Dialog, Editor].into_iter().any(|scope| self.applies_in(scope) && other.applies_in(scope))
    }
}
