//! A plotters backend that writes compact SVG.
//!
//! Plotters' own spends a hundred bytes on each dot. This one joins shapes of one style into one
//! path with relative steps, which takes about ten.

use crate::report::html::Escaped;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
    FontTransform,
};
use std::fmt::{self, Write};

/// Shapes in one path do not darken each other, so a cloud of dots is split to show its density.
const DOTS_PER_PATH: usize = 40;

type Drawn = Result<(), DrawingErrorKind<fmt::Error>>;

/// Appends the contents of an `<svg>` element to a string.
pub(super) struct Svg<'a> {
    text: &'a mut String,
    size: (u32, u32),
    /// The style of the path that is being written, if any is.
    open: Option<Paint>,
    shapes: usize,
    pen: BackendCoord,
}

#[derive(Clone, Copy, PartialEq)]
struct Paint {
    rgb: (u8, u8, u8),
    alpha: f64,
    /// The width of the stroke; or, with none, the shape is filled.
    stroke: Option<u32>,
}

impl Paint {
    fn new(BackendColor { rgb, alpha }: BackendColor, stroke: Option<u32>) -> Self {
        Self { rgb, alpha, stroke }
    }
}

impl<'a> Svg<'a> {
    pub fn new(text: &'a mut String, size: (u32, u32)) -> Self {
        Self {
            text,
            size,
            open: None,
            shapes: 0,
            pen: (0, 0),
        }
    }

    fn write(&mut self, text: fmt::Arguments<'_>) -> Drawn {
        self.text
            .write_fmt(text)
            .map_err(DrawingErrorKind::DrawingError)
    }

    fn close_path(&mut self) {
        if self.open.take().is_some() {
            self.text.push_str("\"/>\n");
        }
    }

    /// Starts a shape at `start`, in the open path if that has the same style.
    fn begin(&mut self, paint: Paint, start: BackendCoord) -> Drawn {
        if self.open != Some(paint) {
            self.close_path();
            let Paint {
                rgb: (r, g, b),
                alpha,
                stroke,
            } = paint;
            match stroke {
                Some(width) => self.write(format_args!(
                    "<path fill=\"none\" stroke-width=\"{width}\" stroke"
                ))?,
                None => self.text.push_str("<path fill"),
            }
            let alpha = (alpha * 255.0).round() as u8;
            self.write(format_args!("=\"#{r:02x}{g:02x}{b:02x}{alpha:02x}\" d=\""))?;
            (self.open, self.shapes, self.pen) = (Some(paint), 0, (0, 0));
        }
        self.shapes += 1;
        self.step('m', start)
    }

    fn step(&mut self, command: char, to: BackendCoord) -> Drawn {
        let from = std::mem::replace(&mut self.pen, to);
        self.write(format_args!("{command}{} {}", to.0 - from.0, to.1 - from.1))
    }

    fn trace(
        &mut self,
        paint: Paint,
        points: impl IntoIterator<Item = BackendCoord>,
        closed: bool,
    ) -> Drawn {
        let mut points = points.into_iter();
        let Some(start) = points.next().filter(|_| paint.alpha > 0.0) else {
            return Ok(());
        };
        self.begin(paint, start)?;
        points.try_for_each(|point| self.step('l', point))?;
        if closed {
            self.text.push('z');
            self.pen = start;
        }
        Ok(())
    }
}

impl DrawingBackend for Svg<'_> {
    type ErrorType = fmt::Error;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        self.close_path();
        Ok(())
    }

    fn draw_pixel(&mut self, point: BackendCoord, color: BackendColor) -> Drawn {
        self.trace(Paint::new(color, Some(1)), [point, point], false)
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        self.trace(
            Paint::new(style.color(), Some(style.stroke_width())),
            path,
            false,
        )
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Drawn {
        self.trace(Paint::new(style.color(), None), corners, true)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Drawn {
        let paint = Paint::new(style.color(), (!fill).then(|| style.stroke_width()));
        self.begin(paint, a)?;
        self.write(format_args!("H{}V{}H{}z", b.0, b.1, a.0))
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        (x, y): BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Drawn {
        if !fill {
            self.begin(
                Paint::new(style.color(), Some(style.stroke_width())),
                (x, y - radius as i32),
            )?;
            return self.write(format_args!("a{radius} {radius} 0 1 0 .1 0z"));
        }
        if self.shapes >= DOTS_PER_PATH {
            self.close_path();
        }
        // A stroke of no length, with round caps, is a dot.
        self.begin(Paint::new(style.color(), Some(2 * radius)), (x, y))?;
        self.text.push_str("h0");
        Ok(())
    }

    /// The style sheet gives the font and its colour.
    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        (x, y): BackendCoord,
    ) -> Drawn {
        self.close_path();
        let anchor = match style.anchor().h_pos {
            HPos::Left => "start",
            HPos::Center => "middle",
            HPos::Right => "end",
        };
        let drop = match style.anchor().v_pos {
            VPos::Top => ".8em",
            VPos::Center => ".35em",
            VPos::Bottom => "-.3em",
        };
        self.write(format_args!(
            "<text x=\"{x}\" y=\"{y}\" dy=\"{drop}\" text-anchor=\"{anchor}\""
        ))?;
        if matches!(style.transform(), FontTransform::Rotate270) {
            self.write(format_args!(" transform=\"rotate(270 {x} {y})\""))?;
        }
        self.write(format_args!(">{}</text>\n", Escaped(text)))
    }
}
