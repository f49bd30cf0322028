//! No option is taken and then ignored.

use crate::support::Workspace;

#[test]
fn an_option_with_no_effect_is_refused_and_a_variable_for_another_command_is_not() {
    let work = Workspace::empty();
    work.eventry("init c").exits(0);
    work.write("a.avsc", r#""int""#);
    for (command, fault) in [
        ("plan c --against c --url http://127.0.0.1:1", "--url has no effect"),
        ("plan c --against c --key k", "--key has no effect"),
        ("plan c --deprecation-notice-days 1", "--deprecation-notice-days has no effect"),
        ("validate - --catalog c --url http://127.0.0.1:1", "--url has no effect"),
        ("check a.avsc a.avsc --policy strict", "for JSON Schema only"),
        ("plan c --url http://me:one@127.0.0.1:1 --key two", "a key twice"),
        ("apply c --url http://127.0.0.1:1/?dryRun=true", "has no query"),
    ] {
        work.eventry(command).exits(2).mentions(fault);
    }
    let typed = work.eventry("validate - --url http://127.0.0.1:1").env("EVENTRY_CATALOG", "c");
    typed.exits(2).mentions("EVENTRY_CATALOG");
    let offline = work.eventry("plan c --against c").env("EVENTRY_URL", "http://127.0.0.1:1");
    offline.env("EVENTRY_KEY", "k").exits(0);
}
