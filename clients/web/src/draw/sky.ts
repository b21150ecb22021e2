import { MathUtils, Mesh, PlaneGeometry, ShaderMaterial, Vector3, Vector4 } from 'three';
import type { Planet } from './planet.js';
import { ambient, ambientGlsl, NOISE_SIDE } from './shading.js';

/** How many planets, the largest in view, get a halo of air. */
const HALOS = 4;
/** Clouds lie this many radii above the hills, within these limits in metres. */
const CLOUD_RADII = 0.5;
const CLOUD_HEIGHTS = [20, 2500] as const;

const vertexShader = `
varying vec3 ray;
void main() {
  vec2 slope = (position.xy + projectionMatrix[2].xy) / vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
  ray = vec3(slope, -1.0) * mat3(viewMatrix);
  gl_Position = vec4(position.xy, 1.0, 1.0);
}`;

const fragmentShader = `${ambientGlsl}
uniform vec3 sun;
uniform vec4 discs[${HALOS}]; // the direction to a planet, and its angular radius
uniform vec4 airs[${HALOS}]; // its air's colour, and how far that reaches above the disc
uniform vec4 clouds; // the eye in the clouds' noise, and how thick they are
uniform vec2 shell; // in the same units, the eye's distance from their centre and its depth below them
varying vec3 ray;

vec3 space(vec3 direction) {
  vec3 cell = floor(direction * 60.0);
  vec4 random = mottle(cell + floor(cell.yzx / 16.0)) + 0.5;
  float away = distance(direction, normalize(cell + 0.3 + 0.4 * random.xyz));
  float star = (1.0 - smoothstep(0.0004, 0.0024, away)) * pow(random.w, 26.0);
  vec4 gas = mottle(direction * 1.7 + 9.0) + 0.4 * mottle(direction.zxy * 4.6) + 0.15 * mottle(direction.yzx * 13.0);
  vec2 glow = smoothstep(-0.15, 0.55, gas.rg);
  return vec3(0.006, 0.008, 0.034) + glow.x * vec3(0.05, 0.012, 0.085) + glow.y * vec3(0.0, 0.03, 0.06)
    + star * mix(vec3(1.0, 0.85, 0.7), vec3(0.7, 0.85, 1.0), random.x);
}

vec3 withClouds(vec3 color, vec3 direction) {
  float along = -shell.x * dot(direction, discs[0].xyz);
  float reach = sqrt(along * along + shell.y * (2.0 * shell.x + shell.y)) - along;
  vec3 at = clouds.xyz + direction * reach + 0.012 * time;
  float bulk = mottle(at).r;
  float density = bulk + 0.4 * mottle(at.yzx * 3.0).g + 0.2 * mottle(at.zxy * 8.0).b;
  float lit = smoothstep(-0.14, 0.1, bulk - mottle(at + 0.2 * sun).r) - 0.8 * smoothstep(0.2, 0.6, density);
  vec3 cloud = mix(vec3(0.62, 0.72, 0.92), vec3(1.0, 0.98, 0.95), clamp(0.45 + 0.55 * lit, 0.0, 1.0));
  return mix(color, cloud, clouds.w * smoothstep(0.17, 0.31, density) * exp(-0.035 * reach));
}

void main() {
  vec3 direction = normalize(ray);
  vec3 air = vec3(0.0);
  for (int i = 0; i < ${HALOS}; i++) {
    float height = max(acos(clamp(dot(direction, discs[i].xyz), -1.0, 1.0)) - discs[i].w, 0.0) / airs[i].w;
    air += airs[i].rgb * exp(-height * vec3(1.25, 1.15, 0.75)) + vec3(0.55, 0.42, 0.04) * airs[i].b * exp(-5.0 * height);
  }
  float toSun = max(dot(direction, sun), 0.0);
  vec3 color = air + space(direction) * max(1.0 - 2.6 * air.b, 0.0);
  color += vec3(1.0, 0.8, 0.5) * (0.3 * pow(toSun, 120.0) + 3.0 * smoothstep(0.9988, 0.9992, toSun));
  gl_FragColor = vec4(clouds.w > 0.0 ? withClouds(color, direction) : color, 1.0);
  #include <colorspace_fragment>
}`;

/** Stars, the sun, clouds and the glow of each planet's air, drawn behind everything. */
export class Sky {
  readonly mesh: Mesh;
  private readonly halos = Array.from({ length: HALOS }, () => ({ disc: new Vector4(), air: new Vector4() }));
  private readonly clouds = new Vector4();
  private readonly shell = [0, 0];

  constructor(sun: Vector3) {
    const uniforms = {
      ...ambient,
      sun: { value: sun },
      discs: { value: this.halos.map(({ disc }) => disc) },
      airs: { value: this.halos.map(({ air }) => air) },
      clouds: { value: this.clouds },
      shell: { value: this.shell },
    };
    const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader, depthWrite: false });
    this.mesh = new Mesh(new PlaneGeometry(2, 2), material);
    this.mesh.frustumCulled = false;
    this.mesh.renderOrder = 1; // after the opaque things, so that hidden pixels are skipped
  }

  update(eye: Vector3, planets: Planet[]): void {
    const size = ({ radius, center }: Planet): number =>
      Math.asin(Math.min(radius / center.distanceTo(eye), 1));
    const largest = [...planets].sort((a, b) => size(b) - size(a));
    this.halos.forEach(({ disc, air }, i) => {
      const planet = largest[i];
      if (!planet) return void air.set(0, 0, 0, 1);
      const { x, y, z } = planet.center.clone().sub(eye).normalize();
      const { r, g, b } = planet.biome.air;
      const angle = size(planet);
      disc.set(x, y, z, angle);
      // A thin rim from afar swells to a whole sky on the ground.
      air.set(r, g, b, 0.001 + 0.09 * angle + 0.4 * MathUtils.smoothstep(angle, 0.5, 1.3));
    });
    const [first, second] = largest;
    if (!first) return;
    this.placeClouds(eye, first);
    // Only the largest has clouds, so they fade before another takes its place.
    if (second) this.clouds.w *= MathUtils.smoothstep(size(first) - size(second), 0.1, 0.5);
  }

  private placeClouds(eye: Vector3, { center, radius, relief, biome }: Planet): void {
    const height = MathUtils.clamp(CLOUD_RADII * radius, ...CLOUD_HEIGHTS);
    const unit = 0.55 * height;
    const local = eye.clone().sub(center).divideScalar(unit);
    const depth = (radius + relief + height) / unit - local.length();
    const thickness = biome.grassy && radius > height ? MathUtils.smoothstep(depth, 0.8, 1.6) : 0;
    this.clouds.set(local.x % NOISE_SIDE, local.y % NOISE_SIDE, local.z % NOISE_SIDE, thickness);
    this.shell.splice(0, 2, local.length(), depth);
  }
}
