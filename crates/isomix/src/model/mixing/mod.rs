//! The mixing equation. For a mixture with the effects `η`, in tracers `j` and `l`:
//!
//! ```text
//! p_k   ∝ p0_k exp(η_k)
//! w_jk  = p_k q_kj / Σ_k p_k q_kj
//! m_j   = Σ_k w_jk (μ_kj + λ_kj + d_kj z_j)
//! V_jl  = Σ_k w_jk w_lk S_k[j, l]
//! Σ_jl  = V_jl √(ξ_j ξ_l) + R_jl f_j f_l
//! ```
//!
//! An extent adds `g × direction` to each source. With routing, `m_j` and `V_jj` are sums over the fractions `f`, in
//! which `r_jf w_fk` takes the place of `w_jk`.
//!
//! It is written twice, and a test holds the two together: with its derivatives for the sampler, and in
//! [`reference`] for everything else. The sampler takes [`means`] where it needs no `V`, and otherwise [`fast`] and
//! [`routed`].

pub mod fast;
mod forms;
pub mod means;
pub mod reference;
pub mod routed;
