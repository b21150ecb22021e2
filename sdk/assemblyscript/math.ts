// Vectors and quaternions for rules. On a planet there is no one up, so whatever needs it takes it.
// Each operation makes a new object, which costs little: all memory is given back as the hook ends.

export function clamp(value: f64, low: f64, high: f64): f64 {
  return Math.min(Math.max(value, low), high);
}

export class Vec3 {
  constructor(
    public x: f64 = 0,
    public y: f64 = 0,
    public z: f64 = 0,
  ) {}

  add(other: Vec3): Vec3 {
    return new Vec3(this.x + other.x, this.y + other.y, this.z + other.z);
  }

  sub(other: Vec3): Vec3 {
    return new Vec3(this.x - other.x, this.y - other.y, this.z - other.z);
  }

  scale(factor: f64): Vec3 {
    return new Vec3(this.x * factor, this.y * factor, this.z * factor);
  }

  dot(other: Vec3): f64 {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }

  cross(other: Vec3): Vec3 {
    return new Vec3(
      this.y * other.z - this.z * other.y,
      this.z * other.x - this.x * other.z,
      this.x * other.y - this.y * other.x,
    );
  }

  length(): f64 {
    return Math.sqrt(this.dot(this));
  }

  distance(other: Vec3): f64 {
    return this.sub(other).length();
  }

  // Zero stays zero.
  unit(): Vec3 {
    const size = this.length();
    return this.scale(size > 0 ? 1 / size : 0);
  }

  // The part that lies along the ground.
  level(up: Vec3): Vec3 {
    return this.sub(up.scale(this.dot(up)));
  }

  // The angle about `up` to another direction: positive to the right, as steering is.
  turnToward(to: Vec3, up: Vec3): f64 {
    return Math.atan2(to.cross(this).dot(up), this.level(up).dot(to.level(up)));
  }
}

export class Quat {
  constructor(
    public x: f64 = 0,
    public y: f64 = 0,
    public z: f64 = 0,
    public w: f64 = 1,
  ) {}

  static turnAbout(axis: Vec3, radians: f64): Quat {
    const part = axis.unit().scale(Math.sin(radians / 2));
    return new Quat(part.x, part.y, part.z, Math.cos(radians / 2));
  }

  // Stands along `up`, and faces as nearly along `forward` as that allows.
  static facing(forward: Vec3, up: Vec3): Quat {
    const y = new Vec3(0, 1, 0);
    const axis = y.cross(up);
    const tilt = Quat.turnAbout(
      axis.length() > 0 ? axis : new Vec3(1, 0, 0),
      Math.atan2(axis.length(), up.y),
    );
    return tilt.multiply(Quat.turnAbout(y, -tilt.forward().turnToward(forward, up.unit())));
  }

  rotate(v: Vec3): Vec3 {
    const axis = new Vec3(this.x, this.y, this.z);
    const twice = axis.cross(v).scale(2);
    return v.add(twice.scale(this.w)).add(axis.cross(twice));
  }

  inverse(): Quat {
    return new Quat(-this.x, -this.y, -this.z, this.w);
  }

  // Turns by `first` and then by this.
  multiply(first: Quat): Quat {
    const u = new Vec3(this.x, this.y, this.z);
    const v = new Vec3(first.x, first.y, first.z);
    const axis = v.scale(this.w).add(u.scale(first.w)).add(u.cross(v));
    return new Quat(axis.x, axis.y, axis.z, this.w * first.w - u.dot(v));
  }

  forward(): Vec3 {
    return this.rotate(new Vec3(0, 0, -1));
  }

  right(): Vec3 {
    return this.rotate(new Vec3(1, 0, 0));
  }

  up(): Vec3 {
    return this.rotate(new Vec3(0, 1, 0));
  }
}
