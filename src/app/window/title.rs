//! The window's title and icon. The title is the scene's own, or a packed game's name, or else says what is open and how
//! fast it is drawn and ticked.

use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbaImage;
use winit::window::{Icon, Window};

use super::session::Session;
use crate::app::Stats;

/// The rates in the title are measured over this period.
const PERIOD: Duration = Duration::from_secs(1);

pub struct Title {
    /// When the current period began, and the numbers of frames and ticks before it.
    since: (Instant, u64, u64),
    /// The frames a second and the ticks a second, in the last period.
    rates: [f64; 2],
    text: String,
    icon: Option<Arc<RgbaImage>>,
}

impl Title {
    pub fn new() -> Self {
        Self { since: (Instant::now(), 0, 0), rates: [0.0; 2], text: String::new(), icon: None }
    }

    pub fn refresh(&mut self, window: &Window, session: &Session, stats: &Stats) {
        let (start, frames, ticks) = self.since;
        if start.elapsed() >= PERIOD {
            self.rates =
                [stats.frames - frames, stats.ticks - ticks].map(|count| count as f64 / start.elapsed().as_secs_f64());
            self.since = (Instant::now(), stats.frames, stats.ticks);
        }
        let text = self.text_for(session);
        if text != self.text {
            window.set_title(&text);
            self.text = text;
        }
        let icon = &session.run.window.icon;
        if icon.as_ref().map(Arc::as_ptr) != self.icon.as_ref().map(Arc::as_ptr) {
            set_icon(window, icon.as_deref());
            self.icon.clone_from(icon);
        }
    }

    pub fn text_for(&self, session: &Session) -> String {
        let game = session.player.as_ref().map(|player| &player.game);
        if let Some(own) = session.run.window.title.as_ref().or(game) {
            return own.replace(char::is_control, " ");
        }
        let file = session.sources.file.as_ref().and_then(|file| file.file_name());
        let file = file.map(|name| name.to_string_lossy().replace(char::is_control, " ") + " - ").unwrap_or_default();
        let state = match (&session.failure, session.clock.paused) {
            (Some(_), _) => " - stopped by an error".to_owned(),
            (None, true) => format!(" - paused at tick {}", session.run.playback.moment().tick),
            (None, false) => String::new(),
        };
        let [frames, ticks] = self.rates;
        format!("{file}inbetween - {frames:.0} fps, {ticks:.0} ticks/s{state}")
    }
}

fn set_icon(window: &Window, picture: Option<&RgbaImage>) {
    let icon = picture.and_then(|picture| Icon::from_rgba(picture.to_vec(), picture.width(), picture.height()).ok());
    #[cfg(windows)]
    winit::platform::windows::WindowExtWindows::set_taskbar_icon(window, icon.clone());
    window.set_window_icon(icon);
}
