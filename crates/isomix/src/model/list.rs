//! Writes, from the list of parts, the types that have a field for each and the loops that visit each.

/// Calls the backward pass of each field, the last one first.
macro_rules! in_reverse {
    ($passes:ident [] $arguments:tt) => {};
    ($passes:ident [$first:ident $($rest:ident)*] $arguments:tt) => {
        list::in_reverse!($passes [$($rest)*] $arguments);
        $passes.$first.backward $arguments;
    };
}

/// Defines `Model`, `Values` and `Passes`. The passes are called by name, so that they can be inlined.
macro_rules! parts {
    ($($name:ident: $part:ident = $place:literal,)+) => {
        /// Each part's place in a saved fit.
        const PLACES: &[usize] = &[$($place),+];

        /// The model of a study that has at most one level of `by`.
        #[derive(Debug, Clone)]
        pub struct Model {
            /// The study.
            pub study: Study,
            /// Its settings, with the defaults and the preset resolved.
            pub spec: Spec,
            /// Its formula's design.
            pub design: Design,
            /// The tracers' centre and scale.
            pub scale: Scale,
            $(#[doc = concat!("The part [`", stringify!($name), "`](self::", stringify!($name), ").")] pub $name: $name::$part,)+
            /// What a fit keeps: the shares, then effect after effect by source, then the rest.
            pub parameters: Vec<Parameter>,
            /// Each part's run of those.
            columns: Vec<std::ops::Range<usize>>,
            pub(crate) cells: Cells,
            /// The speed-ups that every part allows.
            pub(crate) capabilities: Capabilities,
            /// The most draws that memory allows each chain to keep.
            pub(crate) longest_chain: usize,
        }

        /// One value of every parameter, in the user's units. Matrices are tracer by tracer, row after row.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct Values {
            tracers: usize,
            $(#[doc = concat!("Those of the ", stringify!($name), ".")] pub $name: $name::Values,)+
        }

        impl Model {
            /// The parts, as yet without cells or a list of parameters.
            fn from_parts(study: Study, spec: Spec, design: Design, scale: Scale) -> Result<Self> {
                let context = Context { study: &study, spec: &spec, design: &design, scale: &scale };
                $(let $name = $name::$part::new(&context)?;)+
                Ok(Self {
                    study,
                    spec,
                    design,
                    scale,
                    $($name,)+
                    parameters: Vec::new(),
                    columns: Vec::new(),
                    cells: Cells::default(),
                    capabilities: Capabilities::NONE,
                    longest_chain: usize::MAX,
                })
            }

            fn complete_parts(&mut self) {
                $($name::$part::complete(self);)+
            }

            fn parts(&self) -> [&dyn ModelPart; PLACES.len()] {
                [$(&self.$name),+]
            }
        }

        pub(crate) use passes::Passes;

        mod passes {
            use fearless_simd::prelude::*;

            use super::coordinates::Coordinates;
            use super::pass::{Need, Pass};
            use super::slots::Slots;
            use super::{Model, Parameter, list};
            use crate::lanes::{Lanes, splat};
            use crate::random::Random;

            /// The passes of all parts, which together are one [`Pass`].
            #[derive(Clone)]
            pub struct Passes<'m, S: Simd> {
                model: &'m Model,
                $(pub $name: super::$name::Pass<'m, S>,)+
            }

            impl<'m, S: Simd> Pass<'m, S> for Passes<'m, S> {
                fn new(simd: S, model: &'m Model, layout: (&Coordinates, &Slots), inputs: &mut [Lanes<S>]) -> Self {
                    Self { model, $($name: Pass::new(simd, model, layout, inputs),)+ }
                }

                #[inline(always)]
                fn forward(&mut self, simd: S, x: &[Lanes<S>], slots: &Slots, inputs: &mut [Lanes<S>], need: Need) -> Lanes<S> {
                    splat(simd, 0.0) $(+ self.$name.forward(simd, x, slots, inputs, need))+
                }

                #[inline(always)]
                fn backward(
                    &mut self,
                    simd: S,
                    x: &[Lanes<S>],
                    slots: &Slots,
                    (inputs, adjoints): (&[Lanes<S>], &mut [Lanes<S>]),
                    gradient: &mut [Lanes<S>],
                ) {
                    let passes = self;
                    list::in_reverse!(passes [$($name)+] (simd, x, slots, (inputs, &mut *adjoints), gradient));
                }

                #[inline(always)]
                fn constrain(&self, slots: &Slots, inputs: &[Lanes<S>], parameters: &[Parameter], values: &mut [Lanes<S>]) {
                    let mut columns = self.model.columns.iter();
                    $(if let Some(own) = columns.next() {
                        self.$name.constrain(slots, inputs, &parameters[own.clone()], &mut values[own.clone()]);
                    })+
                }

                fn recentre(&mut self, points: &mut [Vec<f64>]) -> bool {
                    false $(| self.$name.recentre(points))+
                }

                fn impute(&mut self, slots: &Slots, mut random: Option<&mut Random>) {
                    $(self.$name.impute(slots, random.as_deref_mut());)+
                }

                fn condition(&mut self, simd: S, chain: Option<usize>, inputs: &mut [Lanes<S>]) {
                    $(self.$name.condition(simd, chain, inputs);)+
                }

                fn push_cut_gradient(&mut self, simd: S, adjoints: &[Lanes<S>], gradient: &mut Vec<Lanes<S>>) {
                    $(self.$name.push_cut_gradient(simd, adjoints, gradient);)+
                }
            }
        }
    };
}

pub(super) use {in_reverse, parts};
