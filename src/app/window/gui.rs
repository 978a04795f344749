//! Draws egui over the picture.

use egui::{Color32, FontData, FontDefinitions, FontFamily, vec2};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use winit::event::WindowEvent;
use winit::window::Window;

use crate::render::Gpu;

/// The state of egui, and its renderer for one device.
pub struct Gui {
    gpu: Gpu,
    state: egui_winit::State,
    renderer: Renderer,
}

impl Gui {
    pub fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.set_fonts(fonts());
        context.all_styles_mut(|style| {
            // Animations are off, since they need frames, and a paused window draws only when something changes.
            style.animation_time = 0.0;
            // The layout is tight, so that the inspector is of use in a window 600 points high.
            style.text_styles.values_mut().for_each(|font| font.size = 12.0);
            style.spacing.item_spacing = vec2(6.0, 2.0);
            style.spacing.button_padding = vec2(5.0, 0.0);
            style.spacing.interact_size.y = 16.0;
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(225);
        });
        Self {
            gpu: gpu.clone(),
            state: egui_winit::State::new(context, egui::ViewportId::ROOT, window, None, None, None),
            renderer: Renderer::new(&gpu.device, format, RendererOptions::default()),
        }
    }

    /// Returns whether this renderer was made for that device.
    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.gpu.is_same(gpu)
    }

    pub fn is_typing(&self) -> bool {
        self.state.egui_ctx().text_edit_focused()
    }

    /// Passes an event to egui. Keys belong to the game, unless a field has the cursor.
    pub fn offer(&mut self, window: &Window, event: &WindowEvent) {
        if self.is_typing() || !matches!(event, WindowEvent::KeyboardInput { .. }) {
            _ = self.state.on_window_event(window, event);
        }
    }

    /// Draws `contents` over the target. Returns whether egui needs another frame to settle.
    pub fn draw(&mut self, window: &Window, target: &wgpu::TextureView, contents: impl FnMut(&mut egui::Ui)) -> bool {
        let context = self.state.egui_ctx().clone();
        let Gpu { device, queue, .. } = &self.gpu;
        // The focus is set here, since egui gets no events while the panel and the timeline are hidden.
        self.state.egui_input_mut().focused = window.has_focus();
        let mut output = context.run_ui(self.state.take_egui_input(window), contents);
        self.state.handle_platform_output(window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };

        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(device, queue, id, delta));
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.renderer.update_buffers(device, queue, &mut encoder, &primitives, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("gui"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &primitives, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        output.viewport_output.values().any(|viewport| viewport.repaint_delay.is_zero())
    }
}

/// Returns one small monospaced font for everything, so that figures do not shift as they change.
fn fonts() -> FontDefinitions {
    let font = FontData::from_static(epaint_default_fonts::HACK_REGULAR);
    let families = [FontFamily::Proportional, FontFamily::Monospace].map(|family| (family, vec!["Hack".to_owned()]));
    FontDefinitions { font_data: [("Hack".to_owned(), font.into())].into(), families: families.into() }
}
