import {
  Data3DTexture,
  LinearFilter,
  MathUtils,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshStandardMaterial,
  RedFormat,
  RepeatWrapping,
  type Material,
} from 'three';

/** The ground's pattern repeats after this many metres, so its coordinates stay small on any planet. */
export const PATTERN_PERIOD = 1024;

function noiseTexture(): Data3DTexture {
  const side = 32;
  const values = Uint8Array.from({ length: side ** 3 }, (_, i) => 255 * MathUtils.seededRandom(i));
  const texture = new Data3DTexture(values, side, side, side);
  texture.format = RedFormat;
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.wrapS = texture.wrapT = texture.wrapR = RepeatWrapping;
  texture.needsUpdate = true;
  return texture;
}

/** Multiplies a material's colour by `shade`, GLSL that reads `spot` (metres), `facing` and `noise`. */
function patterned<M extends Material>(material: M, attribute: 'pattern' | 'position', shade: string): M {
  const varyings = 'varying vec3 spot; varying vec3 facing;\n';
  const declared = attribute === 'pattern' ? 'attribute vec3 pattern;\n' : '';
  material.customProgramCacheKey = () => shade;
  material.onBeforeCompile = (shader) => {
    shader.uniforms.noise = { value: noise };
    const vertex = shader.vertexShader.replace(
      '#include <begin_vertex>',
      `$&\nspot = ${attribute}; facing = normal;`,
    );
    const fragment = shader.fragmentShader.replace('#include <color_fragment>', `$&\n{${shade}}`);
    shader.vertexShader = declared + varyings + vertex;
    shader.fragmentShader = `uniform highp sampler3D noise;\n${varyings}${fragment}`;
  };
  return material;
}

const noise = noiseTexture();

// Patches at three scales, each fading before it gets finer than a pixel, show speed and distance.
export const groundMaterial = patterned(
  new MeshLambertMaterial({ vertexColors: true }),
  'pattern',
  `float pixel = length(fwidth(spot));
   float fine = texture(noise, spot / 8.0).r - 0.5;
   float middle = texture(noise, spot / 64.0).r - 0.5 + 0.16 * fine;
   float broad = texture(noise, spot / 1024.0).r - 0.5;
   float edge = 0.008 + 0.3 * pixel;
   float patches = smoothstep(-edge, edge, middle - 0.1) - smoothstep(-edge, edge, -middle - 0.12);
   diffuseColor.rgb *= 1.0 + 0.14 * fine / (1.0 + 20.0 * pixel) + 0.5 * broad / (1.0 + 0.1 * pixel)
     + vec3(0.2, 0.13, 0.04) * patches / (1.0 + pixel);`,
);

// Tiles a metre wide, on whichever two axes lie most nearly in the face.
export const tiledMaterial = patterned(
  new MeshStandardMaterial({ vertexColors: true, roughness: 0.85 }),
  'position',
  `vec3 lean = abs(facing);
   vec2 tile = lean.y >= max(lean.x, lean.z) ? spot.xz : lean.x > lean.z ? spot.yz : spot.xy;
   vec2 pixel = fwidth(tile);
   vec2 seam = 1.0 - smoothstep(vec2(0.0), 0.015 + pixel, abs(fract(tile) - 0.5));
   float checker = mod(floor(tile.x + 0.5) + floor(tile.y + 0.5), 2.0);
   diffuseColor.rgb *= 1.0 - (0.25 * max(seam.x, seam.y) + 0.1 * checker) / (1.0 + 8.0 * length(pixel));`,
);

export const paintMaterial = new MeshStandardMaterial({ vertexColors: true, roughness: 0.5 });

export const glowMaterial = new MeshBasicMaterial({ vertexColors: true, toneMapped: false });

export const ghostMaterial = new MeshLambertMaterial({
  color: 0xff4fd8,
  emissive: 0x801060,
  transparent: true,
  opacity: 0.45,
  depthWrite: false,
});
