//! Ends the program when its X server goes away.
//!
//! winit panics then, a driver may wait for ever, and Xlib runs exit handlers under the driver's threads.
//! None of that is an error that could be returned, so a connection of our own watches for it.

use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::ConnectionExt;

use crate::output::remove_all_hidden;
use crate::terminal::print_failure;

pub fn exit_when_lost() {
    let Ok((connection, _)) = x11rb::connect(None) else { return };
    let connection = Arc::new(connection);

    let asked = Arc::clone(&connection);
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !asked.get_input_focus().is_ok_and(|request| request.reply().is_ok()) {
            exit();
        }
        usual_hook(panic);
    }));
    _ = std::thread::Builder::new().name("x server".into()).spawn(move || {
        while connection.wait_for_event().is_ok() {}
        exit();
    });
}

fn exit() {
    remove_all_hidden(|| {
        print_failure("the connection to the X server was lost");
        signal_hook::low_level::exit(1);
    });
}
