//! The point of a convex hull that is nearest the origin, in any number of dimensions.

/// A squared distance that counts as zero, relative to the farthest point's.
const ZERO: f64 = 1e-18;

/// Some points, with the space to search their hull again and again without allocating.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hull {
    dimensions: usize,
    /// Point after point of coordinates.
    points: Vec<f64>,
    /// The points that the nearest one is a mixture of, with their weights.
    face: Vec<(usize, f64)>,
    nearest: Vec<f64>,
    factor: Vec<f64>,
    affine: Vec<f64>,
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Hull {
    /// Becomes the hull of `count` points, where `coordinate(k, j)` is point `k` on axis `j`.
    pub fn set(&mut self, count: usize, axes: &[usize], coordinate: impl Fn(usize, usize) -> f64) {
        self.dimensions = axes.len();
        self.points.clear();
        for k in 0..count {
            self.points.extend(axes.iter().map(|&j| coordinate(k, j)));
        }
    }

    /// Whether the origin is inside.
    pub fn holds_origin(&mut self) -> bool {
        match self.dimensions {
            1 => self.points.iter().any(|&x| x <= 0.0) && self.points.iter().any(|&x| x >= 0.0),

            _ => self.search(true) == 0.0,
        }
    }

    /// The squared distance from the origin, which is exactly zero inside, and the weight of each
    /// point in the nearest mixture of them.
    pub fn nearest(&mut self) -> (f64, Vec<f64>) {
        let distance = self.search(false);
        let mut weights = vec![0.0; self.points.len() / self.dimensions];
        self.face.iter().for_each(|&(k, weight)| weights[k] = weight);
        (distance, weights)
    }

    fn point(&self, k: usize) -> &[f64] {
        &self.points[k * self.dimensions..][..self.dimensions]
    }

    /// Wolfe's algorithm: add the point that lies farthest towards the origin, then move to the nearest
    /// point of the new face. With `hasty` it ends as soon as a plane separates the origin from the hull.
    fn search(&mut self, hasty: bool) -> f64 {
        let size = self.points.chunks(self.dimensions).map(|point| dot(point, point)).fold(0.0, f64::max);
        self.face.clear();
        self.face.push((0, 1.0));
        let mut distance = f64::INFINITY;
        loop {
            let before = distance;
            distance = self.locate();
            if distance <= ZERO * size || self.face.len() > self.dimensions {
                return 0.0;
            }
            let reaches = self.points.chunks(self.dimensions).map(|point| dot(point, &self.nearest));
            let (next, reach) = reaches.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, distance));
            let improves = distance < before && distance - reach > 1e-12 * (distance * size).sqrt();
            if !improves || hasty && reach > 0.0 {
                return distance;
            }
            self.face.push((next, 0.0));
            if !self.settle(size) {
                self.face.retain(|&(_, weight)| weight > 0.0);
                return self.locate();
            }
        }
    }

    /// Sets the nearest point from the face's weights, and returns its squared length.
    fn locate(&mut self) -> f64 {
        self.nearest.clear();
        self.nearest.resize(self.dimensions, 0.0);
        for &(k, weight) in &self.face {
            let point = &self.points[k * self.dimensions..];
            self.nearest.iter_mut().zip(point).for_each(|(sum, x)| *sum += weight * x);
        }
        dot(&self.nearest, &self.nearest)
    }

    /// Moves towards the nearest point of the face's plane, dropping each corner whose weight reaches zero.
    fn settle(&mut self, size: f64) -> bool {
        while self.solve_plane(size) {
            let corners = self.face.iter().zip(&self.affine).enumerate().filter(|(_, (_, target))| **target <= 0.0);
            let steps = corners.map(|(a, (&(_, weight), target))| (a, weight / (weight - target).max(1e-300)));
            let first = steps.min_by(|a, b| a.1.total_cmp(&b.1));
            let step = first.map_or(1.0, |(_, step)| step);
            self.face
                .iter_mut()
                .zip(&self.affine)
                .for_each(|((_, weight), target)| *weight += step * (target - *weight));
            match first {
                Some((corner, _)) => _ = self.face.swap_remove(corner),
                None => return true,
            }
        }
        false
    }

    /// The weights of the plane's nearest point are proportional to `(AᵀA + size 11ᵀ)⁻¹ 1`. Fails when
    /// the corners do not span a plane of their own.
    fn solve_plane(&mut self, size: f64) -> bool {
        let count = self.face.len();
        self.factor.resize(count * count, 0.0);
        self.affine.clear();
        for a in 0..count {
            for b in 0..=a {
                let product = size + dot(self.point(self.face[a].0), self.point(self.face[b].0));
                let left = product - dot(&self.factor[a * count..][..b], &self.factor[b * count..][..b]);
                if a == b && left <= 1e-15 * size {
                    return false;
                }
                self.factor[a * count + b] = if a == b { left.sqrt() } else { left / self.factor[b * count + b] };
            }
            let row = &self.factor[a * count..];
            self.affine.push((1.0 - dot(row, &self.affine)) / row[a]);
        }
        for a in (0..count).rev() {
            let later: f64 = (a + 1..count).map(|b| self.factor[b * count + a] * self.affine[b]).sum();
            self.affine[a] = (self.affine[a] - later) / self.factor[a * count + a];
        }
        let total: f64 = self.affine.iter().sum();
        self.affine.iter_mut().for_each(|weight| *weight /= total);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_nearest_point_is_a_mixture_that_no_point_improves_on() {
        let (random, mut hull, mut inside) = (&mut Random::new(1, 0), Hull::default(), 0);
        for _ in 0..3000 {
            let (count, dimensions) = (1 + random.index(12), 1 + random.index(6));
            let mut points: Vec<f64> = (0..count * dimensions).map(|_| 0.3 + random.normal()).collect();
            points.extend_from_within(..dimensions);
            let axes: Vec<usize> = (0..dimensions).collect();
            hull.set(count + 1, &axes, |k, j| points[k * dimensions + j]);
            let (distance, weights) = hull.nearest();
            assert!(weights.iter().all(|&weight| weight >= 0.0) && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            let mixed = |j: usize| weights.iter().enumerate().map(|(k, w)| w * points[k * dimensions + j]).sum();
            let nearest: Vec<f64> = (0..dimensions).map(mixed).collect();
            assert!((dot(&nearest, &nearest) - distance).abs() < 1e-9);
            assert!(points.chunks(dimensions).all(|point| dot(point, &nearest) > distance - 1e-7));
            assert_eq!(hull.holds_origin(), distance == 0.0);
            inside += usize::from(distance == 0.0);
        }
        assert!((500..2500).contains(&inside));
    }
}
