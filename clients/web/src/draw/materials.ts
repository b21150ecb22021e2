import { MeshBasicMaterial, MeshLambertMaterial, MeshStandardMaterial } from 'three';
import { shaded } from './shading.js';

// Tiles a metre wide, on whichever two axes lie most nearly in the face.
export const tiledMaterial = shaded(new MeshLambertMaterial({ vertexColors: true }), {
  paint: `
    vec3 lean = abs(facing);
    vec2 tile = lean.y >= max(lean.x, lean.z) ? spot.xz : lean.x > lean.z ? spot.yz : spot.xy;
    vec2 pixel = fwidth(tile);
    vec2 seam = 1.0 - smoothstep(vec2(0.0), 0.015 + pixel, abs(fract(tile) - 0.5));
    float checker = mod(floor(tile.x + 0.5) + floor(tile.y + 0.5), 2.0);
    diffuseColor.rgb *= 1.0 - (0.25 * max(seam.x, seam.y) + 0.13 * checker) / (1.0 + 8.0 * length(pixel));`,
});

export const matteMaterial = new MeshLambertMaterial({ vertexColors: true });

// Skylight on the rim lifts a figure off its background.
export const paintMaterial = shaded(new MeshStandardMaterial({ vertexColors: true, roughness: 0.38 }), {
  finish: `
    float rim = 1.0 - clamp(dot(normal, normalize(vViewPosition)), 0.0, 1.0);
    outgoingLight += (vec3(0.05, 0.08, 0.14) + 0.3 * diffuseColor.rgb) * rim * rim * rim;`,
});

export const glowMaterial = new MeshBasicMaterial({ vertexColors: true, toneMapped: false });

export const ghostMaterial = new MeshLambertMaterial({
  color: 0xff4fd8,
  emissive: 0x801060,
  transparent: true,
  opacity: 0.45,
  depthWrite: false,
});
