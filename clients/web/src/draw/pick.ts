// What is under the pointer, and the box round what has been picked.
import {
  Box3,
  BoxGeometry,
  EdgesGeometry,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  type Object3D,
  type Raycaster,
} from 'three';

export interface Pickable {
  /** None for the ground */
  id?: number;
  root: Object3D;
  isZone?: boolean;
}

function isShown(object: Object3D | null): boolean {
  return !object || (object.visible && isShown(object.parent));
}

/** The nearest entity on the ray that the ground doesn't hide. Zones are seen through, so they come last. */
export function pick(ray: Raycaster, things: Pickable[]): number | undefined {
  const hits = things.flatMap((thing) => {
    const hit = ray
      .intersectObject(thing.root)
      .find(({ object }) => object instanceof Mesh && isShown(object));
    return hit ? [{ ...thing, distance: hit.distance }] : [];
  });
  hits.sort((a, b) => a.distance - b.distance);
  const solid = hits.find(({ isZone }) => !isZone);
  return solid?.id ?? hits[0]?.id;
}

export class Outline {
  readonly lines = new LineSegments(
    new EdgesGeometry(new BoxGeometry()),
    new LineBasicMaterial({ color: 0xffe600, depthTest: false, transparent: true, toneMapped: false }),
  );

  /** Fits it to a model that has the same parent, in the model's own axes. */
  update(root: Object3D | undefined): void {
    this.lines.visible = root !== undefined;
    if (!root) return;
    root.updateWorldMatrix(true, true);
    const toOwn = root.matrixWorld.clone().invert();
    const box = new Box3();
    root.traverseVisible((part) => {
      if (!(part instanceof Mesh)) return;
      const { geometry, matrixWorld } = part as Mesh;
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      if (geometry.boundingBox)
        box.union(geometry.boundingBox.clone().applyMatrix4(toOwn.clone().multiply(matrixWorld)));
    });
    box.getSize(this.lines.scale).multiply(root.scale).addScalar(0.1);
    box.getCenter(this.lines.position).applyMatrix4(root.matrix);
    this.lines.quaternion.copy(root.quaternion);
  }
}
