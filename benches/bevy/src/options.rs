//! The command line.

use std::path::PathBuf;

use bevy::prelude::Resource;

pub const USAGE: &str = "usage: bevy-peer [--count N] [--spheres | --model FILE.gltf] [--materials N] [--frames N] \
                         [--mode forward|prepass|deferred] [--gpu-culling] [--screenshot FILE.png]";

#[derive(Clone, Copy)]
pub enum Mode {
    Forward,
    Prepass,
    Deferred,
}

/// What stands on the ground.
#[derive(Clone)]
pub enum Subject {
    Cubes,
    Spheres,
    Characters(PathBuf),
}

#[derive(Resource, Clone)]
pub struct Options {
    pub subject: Subject,
    pub count: u32,
    pub materials: u32,
    pub frames: u32,
    pub mode: Mode,
    /// Leaves all frustum culling to the GPU.
    pub gpu_culling: bool,
    /// Where to save the last frame.
    pub screenshot: Option<PathBuf>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Self> {
        let mut options = Self {
            subject: Subject::Cubes,
            count: 1000,
            materials: 16,
            frames: 19,
            mode: Mode::Forward,
            gpu_culling: false,
            screenshot: None,
        };
        while let Some(flag) = arguments.next() {
            match flag.as_str() {
                "--count" => options.count = arguments.next()?.parse().ok()?,
                "--spheres" => options.subject = Subject::Spheres,
                "--model" => options.subject = Subject::Characters(arguments.next()?.into()),
                "--materials" => options.materials = arguments.next()?.parse().ok()?,
                "--frames" => options.frames = arguments.next()?.parse().ok()?,
                "--gpu-culling" => options.gpu_culling = true,
                "--screenshot" => options.screenshot = Some(arguments.next()?.into()),
                "--mode" => {
                    options.mode = match arguments.next()?.as_str() {
                        "forward" => Mode::Forward,
                        "prepass" => Mode::Prepass,
                        "deferred" => Mode::Deferred,
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        Some(options)
    }
}
