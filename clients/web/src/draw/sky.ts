import { Mesh, PlaneGeometry, ShaderMaterial, Vector3, Vector4 } from 'three';
import type { Planet } from './planet.js';

/** How many planets, the largest in view, get a halo of air. */
const HALOS = 4;

const vertexShader = `
varying vec3 ray;
void main() {
  ray = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
  gl_Position = vec4(position.xy, 1.0, 1.0);
}`;

const fragmentShader = `
uniform vec3 sun;
uniform vec4 discs[${HALOS}]; // the direction to a planet, and its angular radius
uniform vec3 airs[${HALOS}];
varying vec3 ray;

float star(vec3 direction) {
  vec3 cell = floor(direction * 70.0);
  vec3 random = fract(cell * vec3(0.1031, 0.1030, 0.0973));
  random += dot(random, random.yxz + 33.33);
  random = fract((random.xxy + random.yxx) * random.zyx);
  float away = length(direction * 70.0 - cell - 0.2 - 0.6 * random);
  return (1.0 - smoothstep(0.02, 0.14, away)) * pow(fract(random.x * 37.0), 5.0);
}

void main() {
  vec3 direction = normalize(ray);
  vec3 air = vec3(0.0);
  for (int i = 0; i < ${HALOS}; i++) {
    float above = max(acos(clamp(dot(direction, discs[i].xyz), -1.0, 1.0)) - discs[i].w, 0.0);
    float height = above / (0.001 + 0.26 * discs[i].w);
    air += airs[i] * exp(-height) + vec3(0.62, 0.46, 0.08) * airs[i].b * exp(-3.5 * height);
  }
  float toSun = max(dot(direction, sun), 0.0);
  vec3 color = vec3(0.008, 0.011, 0.045) + air + star(direction) * max(1.0 - 4.0 * air.b, 0.0);
  color += vec3(1.0, 0.8, 0.5) * (0.3 * pow(toSun, 120.0) + 3.0 * smoothstep(0.9988, 0.9992, toSun));
  gl_FragColor = vec4(color, 1.0);
  #include <colorspace_fragment>
}`;

/** Stars, the sun and the glow of each planet's air, drawn behind everything. */
export class Sky {
  private readonly discs = Array.from({ length: HALOS }, () => new Vector4());
  private readonly airs = Array.from({ length: HALOS }, () => new Vector3());
  readonly mesh: Mesh;

  constructor(sun: Vector3) {
    const uniforms = { sun: { value: sun }, discs: { value: this.discs }, airs: { value: this.airs } };
    const material = new ShaderMaterial({ uniforms, vertexShader, fragmentShader });
    material.depthWrite = false;
    this.mesh = new Mesh(new PlaneGeometry(2, 2), material);
    this.mesh.frustumCulled = false;
    this.mesh.renderOrder = 1; // after the opaque things, so that hidden pixels are skipped
  }

  update(eye: Vector3, planets: Planet[]): void {
    const size = (planet: Planet): number => Math.min(planet.radius / planet.center.distanceTo(eye), 1);
    const largest = [...planets].sort((a, b) => size(b) - size(a));
    this.airs.forEach((air, i) => {
      const planet = largest[i];
      if (!planet) return void air.setScalar(0);
      const { x, y, z } = planet.center.clone().sub(eye).normalize();
      this.discs[i]?.set(x, y, z, Math.asin(size(planet)));
      air.setFromColor(planet.biome.air);
    });
  }
}
