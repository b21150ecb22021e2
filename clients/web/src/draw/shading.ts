// What the materials share: noise, the time, and a way to add GLSL to three.js's own shaders.
import { Data3DTexture, type IUniform, LinearFilter, type Material, MathUtils, RepeatWrapping } from 'three';

/** The noise repeats after 1 in each axis, which is this many random values. */
export const NOISE_SIDE = 32;

function noiseTexture(): Data3DTexture {
  MathUtils.seededRandom(1);
  const values = Uint8Array.from({ length: 4 * NOISE_SIDE ** 3 }, () => 256 * MathUtils.seededRandom());
  const texture = new Data3DTexture(values, NOISE_SIDE, NOISE_SIDE, NOISE_SIDE);
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.wrapS = texture.wrapT = texture.wrapR = RepeatWrapping;
  texture.needsUpdate = true;
  return texture;
}

/** `time` is the game's seconds, so it stops with a replay. */
export const ambient = { noise: { value: noiseTexture() }, time: { value: 0 } };

/** Declares `ambient`. `mottle` gives four values about 0 that change smoothly in about a unit. */
export const ambientGlsl = `
uniform highp sampler3D noise;
uniform float time;
vec4 mottle(vec3 at) {
  vec3 within = fract(at);
  return textureLod(noise, (floor(at) + within * within * (3.0 - 2.0 * within) + 0.5) / ${NOISE_SIDE}.0, 0.0) - 0.5;
}`;

export interface Shading {
  uniforms?: Record<string, IUniform>;
  /** Declarations for the vertex shader, and statements that may set `spot`, which starts as the vertex's position */
  vertexHead?: string;
  vertex?: string;
  fragmentHead?: string;
  /** Statements that change `diffuseColor`. They may read `spot`, `facing` (the normal in the same axes) and `ray`. */
  paint?: string;
  /** Statements that change `outgoingLight` */
  finish?: string;
}

export function shaded<M extends Material>(material: M, shading: Shading): M {
  const { uniforms, vertexHead = '', vertex = '', fragmentHead = '', paint = '', finish = '' } = shading;
  // The eye is at the origin, so a point in the scene is also the ray to it.
  const varyings = 'varying vec3 spot; varying vec3 facing; varying vec3 ray;';
  const begin = `spot = position; facing = normal; ray = (modelMatrix * vec4(position, 1.0)).xyz; ${vertex}`;
  material.customProgramCacheKey = () => vertex + paint + finish;
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, ambient, uniforms);
    const vertexBody = shader.vertexShader.replace('#include <begin_vertex>', `$&\n${begin}`);
    const fragmentBody = shader.fragmentShader
      .replace('#include <color_fragment>', `$&\n{${paint}}`)
      .replace('#include <opaque_fragment>', `{${finish}}\n$&`);
    shader.vertexShader = [varyings, vertexHead, vertexBody].join('\n');
    shader.fragmentShader = [varyings, ambientGlsl, fragmentHead, fragmentBody].join('\n');
  };
  return material;
}
